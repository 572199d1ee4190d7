#include "shapes.h"

#include <cstdio>

struct Noisy {
    const char *name;
    ~Noisy() { std::printf("%s ends\n", name); }
};

Shape *make(int sides) {
    Noisy guard{"make"};
    next_number();
    if (sides < 3) throw Flat("too few sides");
    return new Polygon<3>;
}
