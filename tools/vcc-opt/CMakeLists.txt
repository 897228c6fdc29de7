add_executable(vcc-opt main.cpp steps.cpp)
target_link_libraries(vcc-opt PRIVATE vcc_compiler CLI11::CLI11)
vcc_keep_assertions(vcc-opt)
set_target_properties(vcc-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${VCC_STAGE}/bin)
