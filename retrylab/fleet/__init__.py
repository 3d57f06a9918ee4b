"""Many clients at once: herds, quotas, storms and sweeps."""
