#include <vcc/error.hpp>

namespace vcc {

Error::~Error() = default;

}  // namespace vcc
