#include <complex>

#include "harness/tensors.hpp"
#include "support/files.hpp"

namespace {

using namespace std::string_literals;
using Shorts = HostTensor<std::int16_t, m<Row, Col>>;

constexpr vcc::Axis<"Col", 4> FourColumns;

struct File {
  vcc::TemporaryFolder folder;
  std::string path = folder.path() / "a tensor.npy";

  const std::string& with(const std::string& header, const std::string& data, char version = 1) const {
    const std::string length = static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0');
    return holding("\x93NUMPY"s + version + '\0' + length + header + data);
  }

  const std::string& holding(const std::string& bytes) const {
    vcc::write_file_atomically(path, bytes);
    return path;
  }
};

const std::string usual_header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }\n";
const std::string usual_data = "\1\0\2\0\3\0\4\0\5\0\0\1"s;

TEST_CASE_FIXTURE(File, "each version, order and endianness gives the same tensor") {
  const std::vector<std::int16_t> wanted{1, 2, 3, 4, 5, 256};
  for (const char version : {'\1', '\2', '\3'})
    CHECK(Shorts::load_npy(with(usual_header, usual_data, version)).to_vector() == wanted);
  const Shorts turned =
      Shorts::load_npy(with(R"({"shape":(2L,3L),"fortran_order":True,"descr":">i2"})", "\0\1\0\4\0\2\0\5\0\3\1\0"s));
  CHECK(turned.extent(Row) == 2);
  CHECK(std::vector(turned.data(), turned.data() + 6) == wanted);
}

TEST_CASE_FIXTURE(File, "a file is written as NumPy writes it, with the logical shape") {
  vcc::Context ctx;
  const auto tiled = Shorts::load_npy(with(usual_header, usual_data))
                         .to_hbm<m<Row % 2, pad(Col, 4) % 2, Row / 2, pad(Col, 4) / 2>>(ctx)
                         .to_host()
                         .get();
  tiled.save_npy(path);
  CHECK(vcc::read_file(path) == "\x93NUMPY\1\0\x76\0"s + usual_header.substr(0, usual_header.size() - 1) +
                                    std::string(58, ' ') + '\n' + usual_data);
  CHECK(decltype(tiled)::load_npy(path).to_buf() == tiled.to_buf());
}

TEST_CASE_FIXTURE(File, "a file that is saved again keeps its mode") {
  const Shorts tensor = Shorts::load_npy(with(usual_header, usual_data));
  const auto mode = vcc::fs::perms::owner_all | vcc::fs::perms::group_read;
  vcc::fs::permissions(path, mode);
  tensor.save_npy(path);
  CHECK(vcc::fs::status(path).permissions() == mode);
}

TEST_CASE_TEMPLATE("every type goes to a file and back", T, bool, std::uint8_t, std::int64_t, vcc::f16, vcc::bf16,
                   double) {
  const File file;
  for (const Index count : {0, 1, 5}) {
    HostTensor<T, m<N>>::from_vector(counting<T>(count), N(count)).save_npy(file.path);
    CHECK((HostTensor<T, m<N>>::load_npy(file.path).to_vector() == counting<T>(count)));
  }
  HostTensor<T, m<>>::from_vector({T(1)}).save_npy(file.path);
  CHECK((HostTensor<T, m<>>::load_npy(file.path)() == T(1)));
}

enum class Kind : std::uint8_t { Free, Pinned };

struct Particle {
  Kind kind;
  std::array<std::int16_t, 2> place;

  bool operator==(const Particle&) const = default;
};

using Particles = HostTensor<Particle, m<N>>;

std::string header_of_one(const std::string& type) {
  return "{'descr': " + type + ", 'fortran_order': False, 'shape': (1,), }";
}

TEST_CASE_FIXTURE(File, "a struct is saved as a structured type, with its fields' names and its padding") {
  const std::vector<Particle> cells{{Kind::Pinned, {2, 3}}};
  Particles::from_vector(cells, N(1)).save_npy(path);
  CHECK(vcc::read_file(path).value() ==
        Mentions{header_of_one("[('kind', '|u1'), ('', '|V1'), ('place', '<i2', (2,))]")});
  CHECK((Particles::load_npy(path).to_vector() == cells));
}

TEST_CASE_FIXTURE(File, "a structured type gives its numbers in order, however it packs, nests and names them") {
  const std::vector<Particle> wanted{{Kind::Pinned, {2, 3}}};
  with(header_of_one("[('k', '|u1'), ('at', [('x', '>i2'), ('y', '<i2')])]"), "\1\0\2\3\0"s);
  CHECK((Particles::load_npy(path).to_vector() == wanted));

  const auto refusal = [&](const char* type) {
    return error_of([&] { Particles::load_npy(with(header_of_one(type), std::string(16, '\0'))); });
  };
  CHECK(refusal("[('k', '|u1'), ('x', '<f4')]") == Mentions{"float in the field 'x', not int16_t"});
  CHECK(refusal("[('k', '|u1')]") == Mentions{"nothing for the field 'place'"});
  CHECK(refusal("[('k', '|u1'), ('x', '<i2', (2,)), ('more', '<i2')]") == Mentions{"'more'", "lack"});
  CHECK(refusal("[('name', '<U3')]") == Mentions{"'<U3'"});
}

TEST_CASE_FIXTURE(File, "each part of a complex number has its own byte order") {
  using Complexes = HostTensor<std::complex<float>, m<N>>;
  const Complexes loaded = Complexes::load_npy(with(header_of_one("'>c8'"), "\x3f\x80\0\0\x40\0\0\0"s));
  CHECK(loaded(0) == std::complex<float>(1, 2));
  loaded.save_npy(path);
  CHECK(vcc::read_file(path).value() == Mentions{header_of_one("'<c8'")});
  CHECK(error_of([&] { HostTensor<double, m<N>>::load_npy(path); }) == Mentions{"complex<float>, not double"});
}

TEST_CASE_FIXTURE(File, "a wrong type or shape is an error that names both") {
  with(usual_header, usual_data);
  CHECK(error_of([&] { HostTensor<float, m<Row, Col>>::load_npy(path); }) == path + " holds int16_t, not float");
  CHECK(error_of([&] { HostTensor<std::int16_t, m<N>>::load_npy(path); }) == Mentions{"(2, 3)", "m<N> has 1 axis"});
  CHECK(error_of([&] { HostTensor<std::int16_t, m<Row, FourColumns>>::load_npy(path); }) ==
        Mentions{"(2, 3)", "Col is 4"});
  CHECK(error_of([&] { Shorts::load_npy(path, Row(5)); }) == Mentions{"(2, 3)", "Row is 5"});
}

TEST_CASE_FIXTURE(File, "a file that is short, damaged or of another kind is an error that names the cause") {
  const auto refusal = [](const std::string& file) { return error_of([&] { Shorts::load_npy(file); }); };
  CHECK(refusal(path) == Mentions{path, "No such file"});
  CHECK(refusal(folder.path()) == Mentions{"not a regular file"});
  CHECK(refusal(with(usual_header, usual_data.substr(1))) == Mentions{"too short", "12 bytes", "has 11"});
  const std::string whole = vcc::read_file(with(usual_header, usual_data)).value();
  for (std::size_t size = 1; size < whole.size(); ++size)
    CHECK(refusal(holding(whole.substr(0, size))) == Mentions{"too short"});
  for (std::size_t place = 0; place < 10 + usual_header.size() - 1; ++place)
    CHECK(!refusal(holding(std::string(whole).replace(place, 1, "x"))).empty());
  CHECK(refusal(holding("")) == Mentions{"is empty"});
  CHECK(refusal(holding("PK\3\4")) == Mentions{".npz"});
  CHECK(refusal(holding("1,2,3\n")) == Mentions{"not a NumPy"});
  CHECK(refusal(with(usual_header, usual_data, 4)) == Mentions{"version 4.0"});
  CHECK(refusal(with("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (1, 1)}", "")) == Mentions{"records"});
  CHECK(refusal(with("{'descr': '|O', 'fortran_order': False, 'shape': (1, 1)}", "")) == Mentions{"holds '|O'"});
  CHECK(refusal(with("{'descr': '<i2', 'fortran_order': False, 'shape': (9999999, 9999999)}", "")) ==
        Mentions{"too short"});
  CHECK(refusal(with("{'descr': '<i2', 'fortran_order': False, 'shape': (9999999999, 9999999999)}", "")) ==
        Mentions{"63 bits"});
}

}  // namespace
