file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  add_test(NAME python.${name} COMMAND /usr/bin/python3 -m pytest -q -p no:cacheprovider ${module})
  set_tests_properties(python.${name} PROPERTIES LABELS python TIMEOUT 300 ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;BLOOMFRONT_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
