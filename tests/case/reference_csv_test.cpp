#include "case/reference_csv.hpp"

#include "case/reading.hpp"

namespace lbm::test {
namespace {

TEST(ReferenceCsv, TablesAsPeopleSaveThemReadAlike) {
  for (const char* text : {
           "y,ux\n0.25,-1.5\n1,2\n",
           "\xEF\xBB\xBFY,U\r\n0.25,-1.5\r\n1,2",
           "y,u\r0.25,-1.5\r1,2\r",
           "u against y\n\ny;u\n0,25;-1,5\n;\n1;2\n",
           "Ghia et al., 1982,\n\"y\",\"u\"\n\"0,25\",\"-1,5\"\n\"1\",\"2\"\n",
           "# measured\ny\tu\t\n# u at y\n0,25\t-1,5\t\n1\t2\t\n",
           "# y u\n  2.5e-01   -1.5\n  1  +2  # lid\n",
           "y,u\n0.25,\u22121.5\n1,2\n",
           "node, ux, y\n2, 2, 1\n1, -1.5, 0.25\n",
       }) {
    SCOPED_TRACE(text);
    const Reference table = reader::parse_reference(text, "data/t.csv");
    EXPECT_EQ(table.name, "t.csv");
    EXPECT_EQ(table.axis, 1);
    EXPECT_EQ(table.quantity, "ux");
    EXPECT_THAT(table.coordinates, testing::ElementsAre(0.25, 1));
    EXPECT_THAT(table.values, testing::ElementsAre(-1.5, 2));
  }
}

TEST(ReferenceCsv, DoubtfulTablesNameTheLineAndTheCause) {
  const auto refused = [](const std::string& text, const std::vector<std::string>& phrases) {
    expect_input_error([&] { reader::parse_reference(text, "t.csv"); }, phrases);
  };
  refused("0,1\n1,2\n", {"t.csv:1", "header"});
  refused("y,u,p\n0,1,2\n", {"t.csv:1", "keep one"});
  refused("y,u\n", {"no rows"});
  refused("y,u\n0,25,1,5\n", {"t.csv:2", "4 values under 2"});
  refused("y,u\n0,1\n0.5,\n", {"t.csv:3"});
  refused("y,u\n0,n/a\n", {"t.csv:2", "\"n/a\" is not a number"});
  refused("y,u\n0,1\n#DIV/0!,2\n", {"t.csv:3", "#DIV/0!"});
  refused("y,u\n0,nan\n", {"not a number"});
  refused("x\tp\n1\t1,234\n", {"t.csv:2", "thousands"});
  refused("x;p\n0.5;1,5\n", {"both points and commas"});
  refused(std::string("\xFF\xFEy\0,\0u\0", 8), {"UTF-8"});
}

TEST(ReferenceCsv, MustLieOnItsLine) {
  const auto refused = [](const std::string& change, const std::string& phrase) {
    expect_input_error([&] { load_case("cases/cavity.yaml", {"output.lines.centre." + change}); },
                       {"output.lines.centre.compare", phrase});
  };
  refused("to=[0.5, 0.5]", "only 0 to 0.5");
  refused("compare=reference/ghia_re100_v.csv", "keeps x = 0.5");
  refused("compare=reference/sphere_drag.csv", "sphere_drag.csv:1");
  const Line line = load_case("cases/cavity.yaml").output.lines.at(0);
  EXPECT_EQ(line.points, 129);
  EXPECT_EQ(line.compare->values.size(), 17U);
}

}  // namespace
}  // namespace lbm::test
