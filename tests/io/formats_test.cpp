#include <cstring>
#include <sstream>

#include "solver/study/io/array_files.hpp"
#include "solver/study/io/matrix_market.hpp"
#include "tests/support/dense.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

Dense parsed(const std::string& text) {
  return to_dense(parse_matrix_market("%%MatrixMarket matrix " + text, "a.mtx").to_sparse());
}

std::string npy_file(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(MatrixMarket, ExpandsSymmetryAndSumsDuplicates) {
  EXPECT_EQ(parsed("coordinate real general\r\n% c\r\n\r\n2 2 4\r\n2 2 1\r\n1 2 +1.5D1\r\n2 2 1\r\n1 1 1e-999"),
            (Dense{{0, 15}, {0, 2}}));
  EXPECT_EQ(parsed("coordinate real general\n1 1 2\n1 1 1\n1 1 3\n"), (Dense{{4}}));
  EXPECT_EQ(parsed("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"), (Dense{{1, 1}, {1, 0}}));
  EXPECT_EQ(parsed("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n"), (Dense{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(parsed("array real symmetric\n2 2\n1\n2\n3\n"), (Dense{{1, 2}, {2, 3}}));
  EXPECT_EQ(parsed("array real skew-symmetric\n3 3\n1\n2\n3\n"), (Dense{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
}

TEST(MatrixMarket, NamesTheLineOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"coordinate real general\n2 2 1\n0 1 1\n",
       "a.mtx:3: expected a row index from 1 to 2, found '0'; the file seems zero-based"},
      {"coordinate real general\n1 1 4.5\n", "a.mtx:2: the size line is missing"},
      {"coordinate integer general\n1 1 4\n2 2 4\n", "a.mtx:2: the size line is missing"},
      {"coordinate real general symmetric\n1 1 1\n1 1 1\n", "both 'general' and 'symmetric'"},
      {"coordinate real general\n%%AMGX rhs\n2 2 1\n1 1 1\n5\n",
       "announces 2 values after the entries, but there are 1"},
      {"coordinate real general\n%%AMGX rsh\n", "a.mtx:2: unknown word 'rsh'"},
      {"coordinate real general\n2 2 1\n1 1 nan\n", "a.mtx:3: expected a value (a finite number)"},
      {"coordinate real general\n2 2 1\n1 1 1,5\n", "with a point"},
      {"coordinate real general\n2 2 1\n1 1 1 0\n", "unexpected '0'"},
      {"coordinate real general\n2 2 99999999999999\n1 1 1\n", "ends after 1 of"},
      {"coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "a.mtx:4: a symmetric file lists one triangle"},
      {"coordinate complex general\n", "complex"},
      {"coordinate real symetric\n", "did you mean 'symmetric'"}};
  for (const auto& mistake : mistakes) EXPECT_TRUE(refuses([&] { parsed(mistake.first); }, {mistake.second}));
}

TEST(MatrixMarket, TakesLooseBannersAndNamesMissingOnes) {
  EXPECT_EQ(parse_matrix_market("%MatrixMarket MATRIX Array Real General\n1 1\n+2.5d0", "").entries.at(0).value,
            2.5);
  EXPECT_TRUE(
      refuses([] { parse_matrix_market("2 2 1\n1 1 1\n", "a.mtx"); }, {"a.mtx:1: the banner is missing"}));
  EXPECT_TRUE(refuses([] { parse_matrix_market("\xFF\xFE%", "a.mtx"); }, {"UTF-16"}));
}

TEST(MatrixMarket, ReadsWhatAmgxAppends) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general";
  for (const char* rest :
       {"\n%%AMGX rhs solution\n2 2 4\n1 1 4\n1 2 1\n2 1 1\n2 2 5\n6\n7\n8\n9\n",
        "\n%%NVAMG 1 1 diagonal sorted rhs solution\n2 2 2\n1 2 1\n2 1 1\n4 \n5 \n2\n6\n7\n2\n8\n9\n",
        "\n%%NVAMG 2 2 diagonal rhs solution\n2 2 0\n4 1 1 5\n6 7\n8 9",
        " symmetric\n% note\n%%AMGX base0 rhs solution\n2 2 3\n0 0 4\n1 0 1\n1 1 5\n6\n7\n8\n9\n"}) {
    const MatrixFile file = parse_matrix_market(banner + rest, "");
    EXPECT_EQ(to_dense(file.to_sparse()), (Dense{{4, 1}, {1, 5}})) << rest;
    EXPECT_EQ(file.rhs, (Vector{6, 7}));
    EXPECT_EQ(file.initial_guess, (Vector{8, 9}));
  }
}

TEST(MatrixMarket, WritesEveryBit) {
  const Dense a{{0.1, 0, 1.0 / 3}, {-4.9e-324, 1.7e308, 0}};
  std::ostringstream out;
  write_matrix_market(out, to_sparse(a));
  EXPECT_TRUE(out.str().starts_with("%%MatrixMarket matrix coordinate real general\n2 3 4\n1 1 0.1\n"));
  EXPECT_EQ(to_dense(parse_matrix_market(out.str(), "").to_sparse()), a);
}

TEST(MatrixMarket, ReadsOrRefusesThePublicTestFiles) {
  const auto table = read_table(test_data("matrix-market/EXPECTED.tsv"));
  if (table.empty()) GTEST_SKIP() << "GRAPHSOLVE_TEST_DATA has no matrix-market/";
  for (const auto& row : table) {
    const std::string& name = row.at("file");
    SCOPED_TRACE(name);
    const std::string text = read_file(test_data("matrix-market/" + name));
    if (row.at("action") == "refuse") {
      EXPECT_TRUE(refuses([&] { parse_matrix_market(text, name); }, {name + ":"}));
      continue;
    }
    const SparseMatrix a = parse_matrix_market(text, name).to_sparse();
    EXPECT_EQ(a.rows, std::stol(row.at("rows")));
    EXPECT_EQ(a.column_count, std::stol(row.at("cols")));
    EXPECT_EQ(a.nonzeros(), std::stol(row.at("nnz")));
    double sum = 0;
    double weighted = 0;
    double number = 0;
    for (const double row_sum : row_sums(a)) {
      sum += row_sum;
      weighted += ++number * row_sum;
    }
    EXPECT_NEAR(sum, std::stod(row.at("sum")), 1e-9);
    EXPECT_NEAR(weighted, std::stod(row.at("row_weighted_sum")), 1e-9);
  }
}

TEST(Npy, WritesTheBytesThatNumPyWrites) {
  std::ostringstream out;
  write_npy(out, {1, 2}, Vector{1, -2});
  std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2), }";
  header.resize(117, ' ');
  EXPECT_EQ(out.str(), npy_file(header + '\n', std::string("\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\0\xc0", 16)));
  EXPECT_EQ(parse_npy(out.str(), "").values, (Vector{1, -2}));
}

TEST(Npy, ReadsOtherTypesAndOrders) {
  EXPECT_EQ(parse_npy(npy_file("{'descr': '>f4', 'fortran_order': False, 'shape': (1,), }",
                               std::string("\x3f\xc0\0\0", 4)),
                      "")
                .values,
            Vector{1.5});
  EXPECT_EQ(
      parse_npy(npy_file("{'descr': '>i2', 'fortran_order': False, 'shape': (1,)}", "\xff\xfe"), "").values,
      Vector{-2});
  const NpyArray array =
      parse_npy(npy_file("{'shape': (2, 3), 'fortran_order': True, 'descr': '|i1'}", "\1\2\3\4\5\xff"), "");
  EXPECT_EQ(array.shape, (Shape{2, 3}));
  EXPECT_EQ(array.values, (Vector{1, 3, 5, 2, 4, -1}));
}

TEST(Npy, RefusesDamagedFiles) {
  const std::string whole = npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (1,), }", "12345678");
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_TRUE(refuses([&] { parse_npy(whole.substr(0, size), "u.npy"); }, {"u.npy"}));
  EXPECT_TRUE(refuses([] { parse_npy(npy_file("{'descr': '<c16', 'shape': (1,)}", ""), ""); }, {"'<c16'"}));
  EXPECT_TRUE(
      refuses([] { parse_npy(npy_file("{'descr': '<f8', 'shape': (4294967296, 4294967296)}", ""), ""); },
              {"it has 0"}));
}

TEST(ArrayFiles, RefuseDuplicatesWhoseSumOverflows) {
  const TemporaryFolder folder;
  write_file(folder / "a.mtx", [](std::ostream& out) {
    out << "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1e308\n1 1 1e308\n2 2 1\n";
  });
  EXPECT_TRUE(refuses([&] { read_system(folder / "a.mtx"); }, {"a.mtx", "overflows"}));
}

TEST(ArrayFiles, ReadVectorsInEveryFormatAndCheckSizes) {
  const TemporaryFolder folder;
  const Vector values{1, 0, -2.5};
  write_solution(folder / "v.npy", {3}, values);
  write_solution(folder / "v.mtx", {3}, values);
  folder.write("v.txt", "\xEF\xBB\xBF# b\r\n1\r\n0\r\n\r\n-2.5");
  for (const char* name : {"v.npy", "v.mtx", "v.txt"}) {
    EXPECT_EQ(read_vectors(folder / name, 3), values);
    EXPECT_TRUE(refuses([&] { read_vectors(folder / name, 4); }, {name, "4 values"}));
  }
  write_solution(folder / "f.npy", {3, 1}, values);
  EXPECT_EQ(read_field(folder / "f.npy", FieldShape::of_cells({2, {1, 3}})), values);
  EXPECT_TRUE(
      refuses([&] { read_field(folder / "f.npy", FieldShape::of_cells({2, {3, 1}})); }, {"(3, 1)", "(1, 3)"}));
  const Path boast =
      folder.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 1\n1 1 1\n");
  EXPECT_TRUE(refuses([&] { read_system_matrix(boast); }, {"some rows are empty"}));
  EXPECT_TRUE(refuses([&] { read_file(folder / "absent"); }, {"absent", "No such file"}));
}

TEST(Files, AFailedWriteKeepsTheEarlierFile) {
  const TemporaryFolder folder;
  const Path path = folder.write("u.txt", "earlier");
  const auto fails = [](std::ostream& out) { (out << "half").setstate(std::ios::badbit); };
  EXPECT_TRUE(refuses<MachineError>([&] { write_file(path, fails); }, {"cannot write", "u.txt"}));
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_TRUE(refuses<MachineError>([&] { require_writable(path / "below"); }, {"not a folder"}));
}

}  // namespace
}  // namespace graphsolve::testing
