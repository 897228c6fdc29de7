// Sources that say, in comments, what `vcc build` must report about them.
//
//   int* p = ^new int;  // error: heap         an error at this line, and at the column of ^ if there is one
//   helper();           // via: heap           an error at this line, or with a note at it
//
// The words after the colon must all be in the error or its notes, in either case. `a|b` asks for one of two.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/project.hpp"

namespace vcc::test {

class MarkedTree {
 public:
  // Writes the files without their marks, and builds them in one run.
  explicit MarkedTree(const std::map<std::string, std::string>& files);

  // Checks that each mark in `file` is met, and that no other error is in it.
  void check(const std::string& file) const;

  const Project& project() const { return project_; }
  const Outcome& outcome() const { return outcome_; }

 private:
  struct Place {
    std::string file;
    int line = 0;
    int column = 0;  // 0 in a mark that takes any
  };

  struct Mark {
    Place place;
    bool may_be_note = false;
    std::string words;
  };

  struct Diagnostic {
    std::vector<Place> places;  // the error's, then its notes'
    std::string messages;
  };

  std::string take_marks(const std::string& file, const std::string& source);
  void read_diagnostics();
  static bool meets(const Diagnostic& diagnostic, const Mark& mark);

  Project project_;
  Outcome outcome_;
  std::vector<Mark> marks_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace vcc::test
