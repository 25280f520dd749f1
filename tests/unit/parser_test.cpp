#include "catch.h"
#include "run.h"

namespace sluice::test {
namespace {

/// "STATUS LINE:COLUMN MESSAGE" for a text that must not load.
std::string refusal(const std::string& text) {
    try {
        Bench(text).run();
    } catch (const Error& error) {
        const auto& place = error.diagnostic().place;
        return fmt::format("{} {}:{} {}", nameOf(error.status()), place ? place->line : 0,
                           place ? place->column : 0, error.what());
    }
    return "accepted";
}

std::string function(const std::string& body) {
    return "handshake.func @f(%a: i32) -> i32 {\n" + body + "\n}";
}

} // namespace

TEST_CASE("a bad file is told where and why") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {function("return %b : i32"), "error 2:8 %b is not defined"},
        {function("return %a#1 : i32"), "error 2:8 there is no %a#1"},
        {function("%a = br %a : i32"), "error 2:1 %a is defined twice"},
        {function("%b = br %a : i64"), "error 2:9 %a has type i32, but is used here as i64"},
        {function("%b:3 = fork [2] %a : i32"), "error 2:8 'fork' has 2 results, but 3 are named"},
        {function("%b = br %a\nreturn %b : i32"), "error 2:11 expected ':'"},
        {function("%b = br %a : i32"), "error 1:1 the body of @f does not end in a return"},
        {function("%b = arith.cmpi stl, %a, %a : i32"), "error 2:17 'stl' is no predicate"},
        {function("%b = arith.addf %a, %a : i32"), "error 2:6 'arith.addf' cannot take i32"},
        {function("%b = arith.constant 300 : i8"), "error 2:21 300 does not fit in i8"},
        {function("%b = br %a {x = \"open} : i32"), "error 2:17 this string has no closing quote"},
        {function("%b = br %a : !t"), "error 2:14 the type alias !t is not defined"},
        {function("%b = arith.addi %a, %b : i32\nreturn %b : i32"),
         "error 2:6 this ring has no buffer"},
        {function("%b = instance @f(%a) : (i32) -> i32\nreturn %b : i32"),
         "error 2:6 @f instantiates itself"},
        {function("%b = llvm.add %a, %a : i32\nreturn %b : i32"),
         "unsupported 2:6 sluice does not model the op 'llvm.add'"},
        {"handshake.func @f(%a: f80) -> f80 { return %a : f80 }",
         "unsupported 1:19 sluice does not model the type f80"},
        {"handshake.func @f(%a: i99999)", "error 1:23 i99999 is wider than the limit"},
        {"handshake.func @f(%a: i32", "error 1:26 expected ')', but the text ends here"},
        {"// nothing\n", "error 1:1 there is no 'handshake.func'"},
        {function("\xFF"), "error 2:1 unexpected byte 0xFF"},
    }));
    CAPTURE(text);
    CHECK(refusal(text).substr(0, expected.size()) == expected);
}

TEST_CASE("a diagnostic shows the line and a caret") {
    const Source source("f.mlir", "first\r\n  é = second\r\n");
    CHECK(render(errorAt({&source, 12}, "bad")) == "f.mlir:2:6: error: bad\n  é = second\n    ^\n");
}

TEST_CASE("every vintage and form of one circuit gives one result") {
    const std::string text = GENERATE(as<std::string>{},
                                      R"(handshake.func @f(%a: i32) -> i32 {
             %c = buffer [2] seq %b : i32
             %b = arith.muli %a, %a overflow<nsw> : i32
             return %c : i32 })",
                                      R"(module { handshake.func @f(%a: i32, ...) -> (i32) {
             %b = arith.muli %a, %a : i32
             %c = buffer [2] %b {sequential = true} : i32
             handshake.return %c : i32 } })",
                                      R"(handshake.func @f(%a: i32, ...) -> i32 {
             %b = muli %a, %a : i32
             %c = "handshake.buffer"(%b) {control = false, sequential = true, slots = 2 : i32} : (i32) -> i32
             handshake.return %c : i32 })",
                                      R"(#here = loc("a.c":1:2)
           !word = si32
           #two = 2 : i32
           "builtin.module"() ({
             "handshake.func"() <{function_type = (!word) -> !word}> ({
             ^bb0(%a: i32 loc(#here)):
               %b = "arith.muli"(%a, %a) {odd = #x<"}", [(1 -> 2)]>, bare} : (i32, i32) -> i32 loc(#here)
               %c = "handshake.buffer"(%b) <{bufferType = #handshake<buffer_type_enum seq>, slots = #two}> : (i32) -> i32
               "handshake.return"(%c) : (i32) -> ()
             }) {sym_name = "f"} : () -> ()
           }) : () -> () loc(unknown))");
    const Bench bench(text, {"in=a=-7"});
    const Outcome outcome = bench.run();
    CHECK(bench.result(outcome) == "49");
    CHECK(outcome.cycles == 3);
}

} // namespace sluice::test
