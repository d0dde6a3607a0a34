target_link_libraries(parser_bench PRIVATE gumbo curl)
