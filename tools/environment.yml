# What lbm needs to build and test, for machines without root. See docs/install.md.
name: lbm
channels: [conda-forge, nodefaults]
dependencies:
  - cli11
  - cmake >=3.22
  - c-compiler
  - cxx-compiler
  - fmt
  - gmock
  - gtest
  - hdf5
  - libpng
  - libtiff
  - muparser
  - ninja
  - nlohmann_json
  - openmpi
  - pkg-config
  - yaml-cpp
  - zlib
