bloomfront_test(e2e)
add_dependencies(e2e_test bloomfront bloomfront-worker bloomfront_python)
