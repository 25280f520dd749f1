// Stands in for Dynamatic's header of this name, for the one kernel that the tests give it.
#pragma once

#include <cstdio>
#include <cstring>
#include <string>

#define MOCK_TEXT(path) #path
#define MOCK_PATH(path) MOCK_TEXT(path)

inline void writeWords(const std::string& name, const void* words, size_t bytes) {
    const std::string path = MOCK_PATH(HLS_VERIFICATION_PATH) "/" + name + ".dat";
    std::FILE* file = std::fopen(path.c_str(), "w");
    std::fputs("[[[runtime]]]\n[[transaction]] 0\n", file);
    for (size_t at = 0; at < bytes; at += 4) {
        unsigned word = 0;
        std::memcpy(&word, static_cast<const char*>(words) + at, 4);
        std::fprintf(file, "0x%08x\n", word);
    }
    std::fputs("[[/transaction]]\n[[[/runtime]]]\n", file);
    std::fclose(file);
}

#define MOCK_DUMP(prefix, x) writeWords(prefix #x, &(x), sizeof(x))
#define CALL_KERNEL(kernel, x, y, z)                                                               \
    MOCK_DUMP("INPUT_VECTORS/input_", x);                                                          \
    MOCK_DUMP("INPUT_VECTORS/input_", y);                                                          \
    MOCK_DUMP("INPUT_VECTORS/input_", z);                                                          \
    const auto out0 = kernel(x, y, z);                                                             \
    MOCK_DUMP("C_OUT/output_", z);                                                                 \
    MOCK_DUMP("C_OUT/output_", out0)
