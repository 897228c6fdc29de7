// The one table of costs. Its unit is a simple instruction, scalar or vector. The figures only have to rank a few ways
// to run one loop, and to size tasks to within a small factor.
#pragma once

#include <llvm/IR/Instruction.h>

namespace vcc::compiler {

namespace cost {

// Of one operation.
inline constexpr double simple = 1;
inline constexpr double division_by_constant = 4;
inline constexpr double division = 16;
inline constexpr double real_division = 8;  // or a square root
inline constexpr double call = 20;          // or a function of <cmath>
inline constexpr double private_atomic = 2;
inline constexpr double atomic = 60;
inline constexpr double allocation = 2000;

// For each lane.
inline constexpr double lane_move = 3;      // an operand out of its vector, or a masked access where there are none
inline constexpr double gathered_load = 5;  // on Zen about two cycles, in which scalar code does five instructions
inline constexpr double scattered_store = 6;
inline constexpr double emulated_mask = 1;  // on top of those two
inline constexpr double short_gather = 4;   // the instruction, by 32-bit offsets: 1.5 cycles on Zen 3
inline constexpr double wide_gather = 2.5;  // and AVX-512's: 0.7 cycles on Sapphire Rapids
inline constexpr double window = 5;         // a load of up to 16 bytes, and its share of the transposition

// For each vector.
inline constexpr double reversed_access = 2;
inline constexpr double shuffle = 1;  // of two vectors, with Feature::PermutePairs
inline constexpr double emulated_shuffle = 2;
inline constexpr double masked_store = 16;    // without mask registers: 13 cycles on Zen 3
inline constexpr double transposed_load = 2;  // and one more for each round of shuffles
inline constexpr double stride_test = 6;
inline constexpr double lane_choice = 12;  // one value out of the active lanes
inline constexpr double compression = 8;

// Once for each of what they name.
inline constexpr double horizontal_reduction = 16;
inline constexpr double strip = 6;
inline constexpr double merged_table_cell = 200;  // an atomic that other threads contend for

}  // namespace cost

// What stands in for a loop's count where that is unknown: in ranking schedules, in sizing a CPU's tasks, and in sizing
// a GPU's teams. The second is low because too few tasks cost less than waking threads for nothing.
inline constexpr double typical_trips = 256;
inline constexpr double typical_task_trips = 64;
inline constexpr std::int64_t typical_team_trips = 128;

// How often lanes that converge run what one lane runs once, and what is left of a divergent loop's cost where a vector
// holds a square of neighbours and not a row.
inline constexpr double typical_turns = 2;
inline constexpr double square_coherence = 0.8;

double cost_of(const llvm::Instruction& instruction);

}  // namespace vcc::compiler
