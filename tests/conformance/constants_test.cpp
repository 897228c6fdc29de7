// Globals that never change, however they come by their values.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <typeinfo>

#include "harness/tensors.hpp"

namespace constants {

// Not constexpr, so what calls it runs when the program starts.
inline int square(int number) { return number * number; }

const int nine = square(3), sixteen = square(4);
constexpr const int* squares[] = {&nine, &sixteen};
constexpr const int* const* second_square = &squares[1];
const std::initializer_list<int> listed = {square(5), square(6)};
const int& extended = square(7);

struct Owner {
  int value;
  ~Owner() { value = 0; }
};
const Owner computed{square(8)};
const Owner literal{81};
const Owner several[] = {{square(10)}, {square(11)}};

[[device]] void read_all(View<int, m<N>> out, int second) {
  vcc::parallel_for(1, [&](Index) {
    const std::array values{*squares[1 - second], **second_square, listed.begin()[second], extended,
                            computed.value,       literal.value,   several[second].value};
    std::ranges::copy(values, &out(0));
  });
}

TEST_CASE("a constant may point at another, extend a temporary's life, or have a destructor") {
  vcc::Context ctx;
  auto out = upload(ctx, Ints(7));
  launch<read_all>(out, 1);
  CHECK(cells(out) == Ints{9, 16, 36, 49, 64, 81, 121});
}

[[device]] int letter_of_type(int which, int place) {
  return (which == 0 ? typeid(int) : which == 1 ? typeid(const char*) : typeid(Owner)).name()[place];
}

TEST_CASE("the name of a type is the host's") {
  CHECK(launch<letter_of_type>(0, 0).get() == typeid(int).name()[0]);
  CHECK(launch<letter_of_type>(1, 2).get() == typeid(const char*).name()[2]);
  CHECK(launch<letter_of_type>(2, 3).get() == typeid(Owner).name()[3]);
}

}  // namespace constants
