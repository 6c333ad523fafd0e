# CTest reads this before it runs any test. Idle OpenMP threads that spin would starve the tests that run beside them.
set(ENV{OMP_WAIT_POLICY} passive)
