#include "catch.h"
#include "support/literal.h"

namespace sluice::test {
namespace {

std::string readBack(const std::string& text, const Type& type) {
    try {
        Limbs value;
        parseLiteral(text, type, value);
        return formatLiteral(value, type);
    } catch (const BadLiteral& bad) {
        return bad.what();
    }
}

} // namespace

TEST_CASE("an integer is read signed or unsigned, and is never cut") {
    const Type i8 = Type::integer(8);
    CHECK(readBack("255", i8) == "-1");
    CHECK(readBack("-128", i8) == "-128");
    CHECK(readBack(" +0x7F ", i8) == "127");
    CHECK(readBack("010", i8) == "10");
    CHECK(readBack("1.20e+01", i8) == "12");
    CHECK(readBack("256", i8) == "256 does not fit in i8");
    CHECK(readBack("-129", i8) == "-129 does not fit in i8");
    CHECK(readBack("1.5", i8) == "'1.5' is not a value of type i8");
    CHECK(readBack("", i8) == "'' is not a value of type i8");
    CHECK(readBack("-1", Type::integer(1)) == "1");
    CHECK(readBack("18446744073709551616", Type::integer(65)) == "-18446744073709551616");
}

TEST_CASE("a float keeps its shortest decimal") {
    CHECK(readBack("0.1", Type::real(32)) == "0.1");
    CHECK(readBack("16777217", Type::real(32)) == "16777216");
    CHECK(readBack("1e15", Type::real(32)) == "1000000000000000");
    CHECK(readBack("1e16", Type::real(32)) == "1e+16");
    CHECK(readBack("-0", Type::real(32)) == "-0");
    CHECK(readBack("1e-45", Type::real(32)) == "1e-45");
    CHECK(readBack("0xFF800000", Type::real(32)) == "-inf");
    CHECK(readBack("NaN", Type::real(64)) == "nan");
    CHECK(readBack("1e39", Type::real(32)) == "1e39 does not fit in f32");
}

TEST_CASE("tuples nest") {
    const Type type =
        Type::tuple({Type::integer(70), Type::tuple({Type::real(64), Type::integer(1)})});
    CHECK(readBack("(-3,( 2.5 ,true))", type) == "(-3, (2.5, 1))");
    CHECK(readBack("(1, 2)", type) == "'2' is not a value of type tuple<f64, i1>");
}

} // namespace sluice::test
