vcc_add_test(compiler_test LIBRARIES vcc_test_project vcc_compiler
             SOURCES analysis/data_dependent_control_test.cpp analysis/inequalities_test.cpp
                     codegen/workarounds_test.cpp cpu/footprint_test.cpp gpu/lowering_test.cpp schedule/choice_test.cpp schedule/nest_test.cpp schedule/schedule_test.cpp
                     transform/arithmetic_test.cpp transform/strip_test.cpp)
add_dependencies(compiler_test vcc vcc_runtime)
