// Works out, at run time, which rows of each stage of a pipeline a step needs. A *window* is the rows of a stage that a
// task holds. It moves down with each step, and keeps the rows that are still needed.
#pragma once

#include "compiler/analysis/stages.hpp"
#include "compiler/ir/closure.hpp"

namespace vcc::compiler {

class Windows {
 public:
  // What is kept for each stage but the last. All are rows.
  enum Field : unsigned {
    First,  // of the window
    End,
    OldFirst,
    KeptEnd,  // from First to here, the rows were in the window before this step
    WantedFirst,
    WantedEnd,
    Fields
  };

  // How a scratch tensor's bytes divide into its writer's rows.
  struct Layout {
    llvm::Value* origin;  // the address of row 0, as an integer
    llvm::Value* row_bytes;
  };

  // `bodies` are copies of the stages' own.
  Windows(Builder& builder, const Pipeline& pipeline, llvm::ArrayRef<llvm::Function*> bodies);

  // With all its windows empty.
  llvm::Value* new_state() const;

  // Moves the windows to what these rows of the last stage need. Only if `are_rows_apart`.
  void advance(llvm::Value* state, llvm::Value* begin, llvm::Value* end) const {
    advance_.call(builder_, {state, begin, end});
  }

  llvm::Value* get(llvm::Value* state, std::size_t stage, Field field) const;
  llvm::Value* held_rows(llvm::Value* state, std::size_t stage) const;

  // The rows that the stage has to compute in this step. There may be none.
  std::pair<llvm::Value*, llvm::Value*> new_rows(llvm::Value* state, std::size_t stage) const;

  std::vector<Layout> layouts;  // for each scratch tensor
  llvm::Value* are_rows_apart;  // whether each row writes only its own bytes

 private:
  llvm::Value* place(llvm::Value* state, std::size_t stage, Field field) const;
  void set(llvm::Value* state, std::size_t stage, Field field, llvm::Value* value) const;
  void find_layouts();
  void want_inputs(llvm::Value* state, std::size_t stage, llvm::Value* begin, llvm::Value* end) const;
  void move_window(llvm::Value* state, std::size_t stage) const;

  Builder& builder_;
  const Pipeline& pipeline_;
  llvm::ArrayRef<llvm::Function*> bodies_;
  Closure advance_;
};

}  // namespace vcc::compiler
