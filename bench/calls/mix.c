/* In a file of its own, so that C cannot inline it either. */
int mix(int sum, int value) {
    return sum + value;
}
