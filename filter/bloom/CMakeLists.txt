bloomfront_library(bloom PUBLIC Threads::Threads)
