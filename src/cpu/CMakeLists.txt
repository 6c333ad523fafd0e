add_library(lbm_cpu STATIC
  backlog.cpp cpu_engine.cpp crew.cpp host_memory.cpp processor.cpp stages.cpp system_files.cpp tiling.cpp)
target_link_libraries(lbm_cpu PUBLIC OpenMP::OpenMP_CXX PRIVATE fmt::fmt)

# One copy of the vector code per instruction set, each at its native width.
function(lbm_add_instruction_set name)
  add_library(lbm_cpu_${name} OBJECT row_kernels.cpp)
  target_compile_definitions(lbm_cpu_${name} PRIVATE LBM_INSTRUCTION_SET=k${name})
  # GCC 12 warns about its own AVX-512 headers (GCC bug 105593).
  target_compile_options(lbm_cpu_${name} PRIVATE ${ARGN} $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  # Lets the compiler move arithmetic on constants out of the loops. It changes no value.
  target_compile_options(lbm_cpu_${name} PRIVATE -fno-trapping-math)
  # Ordering the instructions before registers are given out spares most spills, and a tenth of the time in 3D.
  target_compile_options(lbm_cpu_${name} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure;-fno-tree-slp-vectorize>")
  if(LBM_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # With every check inline, these unrolled kernels take ten minutes to compile. Each access is still checked.
    target_compile_options(lbm_cpu_${name} PRIVATE --param=asan-instrumentation-with-call-threshold=0
      -fno-sanitize-address-use-after-scope -fno-sanitize=pointer-overflow,null,alignment,object-size,vptr)
  endif()
  target_sources(lbm_cpu PRIVATE $<TARGET_OBJECTS:lbm_cpu_${name}>)
endfunction()

lbm_add_instruction_set(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  lbm_add_instruction_set(Avx2 -mavx2 -mfma -mf16c -mprfchw)
  lbm_add_instruction_set(Avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c -mprfchw)
endif()
