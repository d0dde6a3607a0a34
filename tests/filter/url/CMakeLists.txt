bloomfront_test(url bloomfront_url)
