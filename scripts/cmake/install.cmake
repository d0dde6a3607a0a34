# What `cmake --install` and the .deb hold of the programs.
set(share ${CMAKE_INSTALL_DATADIR}/bloomfront)

install(TARGETS bloomfront bloomfront-worker)

# Manual pages and completion come from the programs, which know their own flags.
function(bloomfront_install_generated program what file destination)
  set(made ${PROJECT_BINARY_DIR}/reference/${file})
  add_custom_command(OUTPUT ${made} COMMAND ${program} --generate ${what} > ${made}
                     DEPENDS ${program} COMMENT "Writing ${file}")
  target_sources(bloomfront_installable PRIVATE ${made})
  install(FILES ${made} DESTINATION ${destination})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
add_custom_target(bloomfront_installable ALL)
add_dependencies(bloomfront_installable bloomfront_python)
foreach(program bloomfront bloomfront-worker)
  bloomfront_install_generated(${program} manual ${program}.1 ${CMAKE_INSTALL_MANDIR}/man1)
  bloomfront_install_generated(${program} completion ${program}
                               ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
bloomfront_install_generated(bloomfront settings-manual bloomfront.ini.5 ${CMAKE_INSTALL_MANDIR}/man5)

install(DIRECTORY config/profiles scripts/systemd DESTINATION ${share})
install(FILES frontier/protocol/bloomfront.proto frontier/protocol/python/examples/example_worker.py
        DESTINATION ${share})
install(DIRECTORY ${PROJECT_BINARY_DIR}/python/bloomfront DESTINATION lib/python3/dist-packages
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
# These are linked into the programs, so their notices travel with them.
foreach(library libabsl libboost-program-options1.74 libbz2 libexpat1 libicu libidn2 liblz4 libprotobuf
                libpsl libre2 librocksdb libsnappy libunistring libxxhash libzstd zlib1g)
  install(FILES /usr/share/doc/${library}-dev/copyright OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${library})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bloomfront authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION web)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs polite, resumable crawls with many workers, removes repeats from URL\nlogs, and plans the memory that a crawl needs.")
# Libraries are found from the programs and modules themselves; only data is named here.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-zmq, python3-protobuf, nats-server")
include(CPack)
