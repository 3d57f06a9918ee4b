"""Event retries: policies, delivery to real handlers, and guards for them."""
