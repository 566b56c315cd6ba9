// An entry for the class tournament. Add a Chooser that learns, and use it in main.
//
//     g++ -O2 -o ada ada.cpp
//     rps-bot arena watch ada cycle-rpsp

#include <iostream>
#include <random>
#include <string>

// A throw is 'r', 'p' or 's'.
class Chooser {
public:
    virtual ~Chooser() = default;

    // Gives this round's throw.
    virtual char choose() = 0;

    // Hears what both sides threw, once the round is over.
    virtual void learn(char mine, char theirs) = 0;
};

class RandomChooser : public Chooser {
public:
    explicit RandomChooser(unsigned long seed) : random_(seed) {}

    char choose() override { return "rps"[random_() % 3]; }

    void learn(char, char) override {}

private:
    std::mt19937 random_;
};

int main(int argc, char* argv[]) {
    // Take all random numbers from this seed, so that a game can be played again.
    unsigned long seed = argc > 1 ? std::stoul(argv[1]) : 0;
    RandomChooser player(seed);
    Chooser& chooser = player;

    // A line is "-" in the first round, and then the last round's throws, such as "rp".
    std::string line;
    while (std::getline(std::cin, line)) {
        if (line.size() == 2) {
            chooser.learn(line[0], line[1]);
        }
        // std::endl flushes the answer. Print anything else to std::cerr.
        std::cout << chooser.choose() << std::endl;
    }
}
