bloomfront_test(seen bloomfront_seen)
