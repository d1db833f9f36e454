# A library, main() included, so that planted_bugs.py can link it with a changed core.
file(GLOB chaos_sources CONFIGURE_DEPENDS *.c)
add_library(sim_chaos_parts STATIC ${chaos_sources})
target_link_libraries(sim_chaos_parts PUBLIC sleet_sim)
add_executable(sim_chaos main.c)
target_link_libraries(sim_chaos PRIVATE sim_chaos_parts)

if(SLEET_SANITIZE)
  add_test(NAME sim_chaos COMMAND sim_chaos --seeds 200)
  add_test(NAME sim_failed_allocations COMMAND sim_chaos --sweep --seeds 4)
else()
  add_test(NAME sim_chaos COMMAND sim_chaos --seeds 1000)
  add_test(NAME sim_failed_allocations COMMAND sim_chaos --sweep --seeds 20)
  add_test(NAME sim_planted_bugs
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted_bugs.py ${CMAKE_C_COMPILER}
                   ${PROJECT_SOURCE_DIR} $<TARGET_FILE:sim_chaos> $<TARGET_FILE:sim_chaos_parts>
                   $<TARGET_FILE:sleet_sim> $<TARGET_FILE:sleet_static>
                   $<TARGET_FILE:OpenSSL::Crypto>)
  set_tests_properties(sim_planted_bugs PROPERTIES LABELS sim TIMEOUT 300)
endif()
set_tests_properties(sim_chaos sim_failed_allocations PROPERTIES LABELS sim TIMEOUT 300)

# Seeds beyond those ranges that reach rare cases: an ordered message that finds its SLEET_MANY
# buffer after a later one did (6929, 13602), a late hello from a dead process (13459), and TIMELY
# finding out that a firewall drops most of its paths (5635, 7120) or sending jumbo frames over
# slow links (94248).
foreach(seed 5635 6929 7120 13459 13602 94248)
  add_test(NAME sim_chaos_seed_${seed} COMMAND sim_chaos --seed ${seed})
  set_tests_properties(sim_chaos_seed_${seed} PROPERTIES LABELS sim TIMEOUT 300)
endforeach()
