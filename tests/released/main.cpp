int useFirstRelease(const char* examples);

int main(int argc, char** argv) {
    return argc > 1 ? useFirstRelease(argv[1]) : 2;
}
