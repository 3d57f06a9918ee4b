ackDeadlineSeconds: 10
messageRetentionDuration: 604800s
name: projects/lab-shop/subscriptions/orders-push
pushConfig:
  pushEndpoint: https://orders.example.com/push
state: ACTIVE
topic: projects/lab-shop/topics/orders
