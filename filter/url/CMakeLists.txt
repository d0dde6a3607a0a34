# Static archives come first: their tables are then paged in when used, and starting a program
# loads no library for them.
find_library(ICU_COMMON NAMES libicuuc.a icuuc REQUIRED)
find_library(ICU_DATA NAMES libicudata.a icudata REQUIRED)
find_library(PSL NAMES libpsl.a psl REQUIRED)
find_library(IDN2 NAMES libidn2.a idn2 REQUIRED)
find_library(UNISTRING NAMES libunistring.a unistring REQUIRED)

bloomfront_library(url PRIVATE ${ICU_COMMON} ${ICU_DATA} ${PSL} ${IDN2} ${UNISTRING}
                   Threads::Threads ${CMAKE_DL_LIBS})
