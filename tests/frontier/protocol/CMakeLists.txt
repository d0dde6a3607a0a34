bloomfront_test(protocol bloomfront_protocol PkgConfig::zmq)
