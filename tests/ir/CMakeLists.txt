# Each file runs vcc-opt on a few lines of IR, and FileCheck reads what comes out.
find_program(VCC_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} ${required})
add_test(NAME ir_tests COMMAND ${VCC_LIT} --verbose --workers 2 --path $<TARGET_FILE_DIR:vcc-opt> --path ${LLVM_TOOLS_BINARY_DIR}
         --param output=${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
if(NOT VCC_LIT)
  set_tests_properties(ir_tests PROPERTIES DISABLED ON)
endif()
