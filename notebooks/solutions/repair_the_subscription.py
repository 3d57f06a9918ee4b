import retrylab as rl

orders = """
name: projects/lab-shop/subscriptions/orders-push
ackDeadlineSeconds: 60
deadLetterPolicy:
  deadLetterTopic: projects/lab-shop/topics/orders-dead
  maxDeliveryAttempts: 15
retryPolicy:
  minimumBackoff: 10s
  maximumBackoff: 600s
"""

rl.check("repair_the_subscription", orders)
