import retrylab as rl

edited = """{"methodConfig": [
  {"name": [{"service": "shop.Catalog", "method": "Search"},
            {"service": "shop.Catalog", "method": "GetPrice"}],
   "timeout": "3s",
   "retryPolicy": {"initialBackoff": "0.2s", "maxBackoff": "5s", "backoffMultiplier": 2,
                   "retryableStatusCodes": ["UNAVAILABLE"]}},
  {"name": [{"service": "shop.Catalog"}], "timeout": "10s"}
]}"""

rl.check("break_the_build", edited)
