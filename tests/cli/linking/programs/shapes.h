// Both C++ files have a copy of each of these, and the linker keeps one.

#include <stdexcept>
#include <string>

struct Shape {
    virtual ~Shape() {}
    virtual std::string name() const { return "shape"; }
};

template <int sides> struct Polygon : Shape {
    std::string name() const override { return std::to_string(sides) + "-gon"; }
};

struct Flat : std::runtime_error {
    using runtime_error::runtime_error;
};

inline int next_number() {
    static int number = 100;
    return ++number;
}

Shape *make(int sides);
