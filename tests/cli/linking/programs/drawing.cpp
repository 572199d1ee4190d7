#include "shapes.h"

#include <iostream>
#include <memory>
#include <thread>

static const std::string title = std::string("shapes") + '!';
thread_local std::string last = "none";

static void draw(int sides) {
    try {
        std::unique_ptr<Shape> shape(make(sides));
        last = shape->name();
        std::cout << last << ' ' << (dynamic_cast<Polygon<3> *>(shape.get()) != nullptr) << std::endl;
    } catch (const Flat &flat) {
        std::cout << flat.what() << " after " << last << std::endl;
    }
}

int main() {
    std::cout << title << std::endl;
    draw(3);
    std::thread(draw, 2).join();
    try {
        title.at(99);
    } catch (const std::out_of_range &) {
        std::cout << "out of range " << next_number() << std::endl;
    }
}
