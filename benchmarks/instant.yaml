adapter: instant.py:Instant
