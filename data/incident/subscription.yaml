# Synthetic: the subscription that feeds accepted orders to the payment handler.
ackDeadlineSeconds: 10
messageRetentionDuration: 600s
name: projects/lab-shop/subscriptions/orders
pushConfig:
  pushEndpoint: https://orders.example.com/push
retryPolicy:
  maximumBackoff: 60s
  minimumBackoff: 10s
topic: projects/lab-shop/topics/orders
