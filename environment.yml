# Everything that building and running falc needs, without root. docs/installing.md has the commands.
name: falc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=12
  - gxx_linux-64=12
  - cmake>=3.20
  - ninja
  # The tool and its runtime must be of one version.
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - llvmdev=14
  - ncurses
  - catch2=2
  - cli11
  - fmt=9
  - nlohmann_json
  - libarchive
  - zlib
  - zstd
  - clhpp
  - ocl-icd
  - opencl-headers
  - pocl
  - openmpi=4
  - metis
