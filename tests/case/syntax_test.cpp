#include <cmath>
#include <locale>
#include <numbers>

#include "case/expression.hpp"
#include "case/reading.hpp"

namespace lbm::test {
namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

void expect_edit_refused(const std::string& from, const std::string& to, const std::vector<std::string>& phrases) {
  expect_refused(replaced(kCavity, from, to), {}, phrases);
}

TEST(Syntax, FilesAsEditorsSaveThemGiveTheSameCase) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : replaced(kCavity, "[1, 0]", "[\"1\", '0']")) utf16 += {letter, '\0'};
  for (const std::string& text : {"\xEF\xBB\xBF" + std::string(kCavity), replaced(kCavity, "\n", "\r\n"),
                                  replaced(kCavity, "\n", "\r"), replaced(kCavity, "\n", "  \n\t\n"),
                                  "# caf\xE9\n---\n" + std::string(kCavity), replaced(kCavity, ": ", ":\t"), utf16}) {
    EXPECT_EQ(parse_case(text).identity, cavity().identity) << text;
  }
}

TEST(Syntax, UnknownKeysNameTheLineAndTheLikelyFix) {
  expect_edit_refused("reynolds", "reynold", {"case.yaml:1", "\"reynold\"", "did you mean \"reynolds\""});
  expect_edit_refused("ymax", "Ymax", {"case.yaml:4", "did you mean \"ymax\""});
  expect_edit_refused("ymax", "top", {"xmin, xmax, ymin, ymax"});
  expect_edit_refused("until: 300", "until: 300, layout: aos", {"case.yaml:5", "belongs in compute"});
  expect_edit_refused("reynolds: 1000", "reynolds:1000", {"space after the colon"});
  expect_edit_refused("length: 1", "length: 0,1", {"decimals with a point"});
  expect_edit_refused("run", "\xC2\xA0run", {"\\xC2\\xA0run"});
  expect_edit_refused("run: {until: 300}", "run.until: 300", {"nest them"});
}

TEST(Syntax, YamlThatWouldBeMisreadIsRefused) {
  const std::string text = kCavity;
  expect_refused(text + "run: {until: 1}\n", {}, {"case.yaml:6", "repeated from line 5"});
  expect_refused(text + "output:\ncompute: {}\n", {}, {"case.yaml:6", "has no value"});
  expect_refused(text + "compute:\n  layout: \"aos\n  precision: fp64\n", {}, {"case.yaml:7", "quote"});
  expect_refused(text + "---\n" + text, {}, {"case.yaml:6", "more text follows"});
  expect_refused("  " + text, {}, {"case.yaml:2", "indentation"});
  expect_refused("{a: 1},", {}, {"comma"});
  expect_refused("flow: &a [*a]", {}, {"aliases"});
  expect_refused("flow: {<<: {length: 1}}", {}, {"merge keys"});
  expect_refused("flow: !include other.yaml", {}, {"tag"});
  expect_refused("# nothing\n", {}, {"is empty"});
  expect_refused("just words", {}, {"key: value"});
  expect_edit_refused("  ymax", "\tymax", {"case.yaml:4", "tab"});
  expect_edit_refused("domain: ", "domain:\u00a0", {"case.yaml:2", "no-break space"});
  expect_edit_refused("[1, 1]", "[1, 1", {"case.yaml:2", "not valid YAML"});
  expect_edit_refused("[1, 0]", "[0,1, 0]", {"case.yaml:4", "3 entries", "point"});
  expect_edit_refused("[1, 0]", "[max(x,0), 0]", {"quote formulas"});
}

TEST(Syntax, MissingKeysAreNamed) {
  expect_refused(kCavity, {"run=null"}, {"run is missing"});
  expect_refused(kCavity, {"flow.length=null"}, {"case.yaml:1", "flow.length is missing"});
  expect_refused(kCavity, {"flow.velocity=null"}, {"flow.velocity is missing"});
  expect_refused(kCavity, {"flow.reynolds=null"}, {"flow.reynolds or flow.viscosity"});
  expect_refused(kSlit, {"flow.acceleration=null"}, {"flow.velocity is missing"});
}

TEST(Syntax, InputPastALimitIsRefused) {
  expect_refused(std::string(kCavity) + std::string(1 << 20, '#'), {}, {"limit of 1048576 bytes"});
  expect_refused("flow: " + std::string(5000, '[') + std::string(5000, ']'), {}, {"limit of 12 levels"});
  expect_refused("flow: [" + replaced(std::string(100'001, '.'), ".", "0,") + "]", {}, {"limit of 100000"});
  expect_refused(kCavity, {"initial.pressure=0" + replaced(std::string(3000, '.'), ".", "+x")}, {"limit is 4096"});
  expect_refused(kCavity, {"domain.size=[1e9, 1]"}, {"limit is 1073741824"});
  expect_refused(kCavity, {"run.until=1e25"}, {"limit is 1e+18"});
  std::string probes = "output.probes={";
  for (int i = 0; i <= 1000; ++i) probes += "p" + std::to_string(i) + ": [0, 0],";
  expect_refused(kCavity, {probes + "}"}, {"1001 entries", "limit is 1000"});
  Overrides lines;
  for (char name = 'a'; name <= 'k'; ++name) {
    lines.push_back(std::string("output.lines.") + name + "={from: [0, 0], to: [1, 1], points: 100000}");
  }
  expect_refused(kCavity, lines, {"output.lines.k", "limit is 1000000"});
  expect_input_error([] { load_case("no/such.yaml"); }, {"no/such.yaml", "No such file"});
  expect_input_error([] { load_case("cases"); }, {"directory"});
}

TEST(Numbers, AreDecimalAndMayBeFormulas) {
  for (const char* text : {"064", "+64", "64.0", "6.4e1", "\"2^6\"", "128/2"}) {
    EXPECT_EQ(cavity({std::string("domain.resolution=") + text}).grid.cells[0], 64) << text;
  }
  EXPECT_EQ(cavity({"flow.density=pi"}).flow.density, std::numbers::pi);
  for (const char* text :
       {"64.5", "-1", "1_000", ".nan", ".inf", "inf", "1e400", "1/0", "\"6,4\"", "0x40", "x", "[64]", "''"}) {
    expect_refused(kCavity, {std::string("domain.resolution=") + text}, {"domain.resolution: "});
  }
  expect_refused(kCavity, {"flow.reynolds=0"}, {"above zero"});
}

TEST(Numbers, IgnoreTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const Overrides overrides{"flow.density=1.5", "initial.pressure=\"0.25*min(1, 2)\""};
  const Case expected = cavity(overrides);
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  const Case actual = cavity(overrides);
  std::locale::global(before);
  EXPECT_EQ(actual.identity, expected.identity);
  EXPECT_EQ(actual.initial.pressure.constant, 0.25);
}

TEST(Formulas, EvaluateAndTellTheirVariables) {
  const Expression wave = parse_expression("-x^2 + mod(z, 2)*(t >= 1 ? 10 : 0)");
  Evaluator first(wave);
  Evaluator moved(std::move(first));
  EXPECT_EQ(moved({3, 0, -0.5}, 1), 6);
  EXPECT_EQ(moved({3, 0, -0.5}), -9);
  EXPECT_EQ(variables_of(wave).axis, (std::array{true, false, true}));
  EXPECT_TRUE(variables_of(wave).time);
  EXPECT_TRUE(parse_expression("log(exp(2))").is_constant());
  EXPECT_DOUBLE_EQ(Evaluator(parse_expression("log(exp(2))"))({}), 2);
}

TEST(Formulas, MistakesAreExplained) {
  const auto refused = [](const std::string& formula, const std::string& phrase) {
    expect_refused(kCavity, {"initial.pressure='" + formula + "'"}, {"initial.pressure: ", phrase});
  };
  refused("0,1*x", "decimals with a point");
  refused("x=3", "right-hand side");
  refused("x**2", "^");
  refused("x + rnd()", "repeatable");
  refused("2*r", "character 3");
  refused("sin(x", "parenthesis");
  refused("z", "2D");
  refused("sin(t)", "factor");
  refused("sqrt(x - 0.5)", "not a finite number at");
  expect_refused(kCavity, {"boundaries.ymax.factor=x"}, {"t alone"});
  expect_refused(kCavity, {"boundaries.ymax.factor=1/t"}, {"not a finite number at t = 0"});
}

TEST(Overrides, ReplaceAddAndRemove) {
  const Case setup = cavity({"flow.reynolds=null", "flow.viscosity=0.5", "boundaries.xmin=slip",
                             "boundaries.xmin.velocity=[0, 1]", "output.probes.a=[0.5, 0.25]", "numerics.tau=null"});
  EXPECT_EQ(setup.flow.viscosity, 0.5);
  EXPECT_EQ(setup.faces[0].kind, Face::Kind::velocity);
  EXPECT_EQ(setup.output.probes.at(0).position, (Vec3{0.5, 0.25, 0}));
  EXPECT_EQ(parse_case(setup.resolved).identity, setup.identity);
  EXPECT_EQ(parse_case(setup.resolved).resolved, setup.resolved);
}

TEST(Overrides, ErrorsNameTheSet) {
  expect_refused(kCavity, {"flow.reynold=5"}, {"--set flow.reynold=5", "did you mean \"reynolds\""});
  expect_refused(kCavity, {"flow.reynold=null"}, {"did you mean"});
  expect_refused(kCavity, {"flow.viscosity=1"}, {"--set flow.viscosity=1", "case.yaml:1", "flow.reynolds=null"});
  expect_refused(kCavity, {"flow.reynolds"}, {"KEY=VALUE"});
  expect_refused(kCavity, {"flow.reynolds="}, {"KEY=VALUE"});
  expect_refused(kCavity, {"flow.reynolds=#5"}, {"KEY=VALUE"});
  expect_refused(kCavity, {"domain.size.0=2"}, {"domain.size as a whole"});
  expect_refused(kCavity, {"domain.size=[1,"}, {"--set domain.size=[1,", "not valid YAML"});
}

TEST(Names, StayAsTypedButMustBeText) {
  const Case setup = cavity({R"(output.probes={"../<a & é>": [0, 0], "=1": [0, 0], "null": [0, 0]})"});
  EXPECT_EQ(setup.output.probes.at(0).name, "../<a & é>");
  EXPECT_EQ(parse_case(setup.resolved).output.probes.at(2).name, "null");
  expect_refused(kCavity, {"output.probes.caf\xE9=[0, 0]"}, {"caf\\xE9", "UTF-8"});
  expect_refused(kCavity, {R"(output.probes={"a\nb": [0, 0]})"}, {"printable"});
}

}  // namespace
}  // namespace lbm::test
