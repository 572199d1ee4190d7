package cortado.library.zlib;

/** Works out code lengths. The nodes are numbered: first the symbols, then each joint as it is made. */
final class HuffmanTree {
    private final int alphabet;

    /** A node's weight, and in the low byte its height, so that of two equal weights the flatter tree is less. */
    private final int[] keys;

    private final int[] parents;

    /** The nodes that have no parent yet, as a binary heap that starts at index 1. */
    private final int[] heap;

    private int heapSize;

    /** The nodes in the order that they left the heap, which ends with the root. */
    private final int[] order;

    private int ordered;
    private int lastSymbol = -1;

    HuffmanTree(int[] frequencies) {
        alphabet = frequencies.length;
        keys = new int[2 * alphabet];
        parents = new int[2 * alphabet];
        order = new int[2 * alphabet];
        heap = new int[alphabet + 1];
        for (int symbol = 0; symbol < alphabet; symbol++) {
            if (frequencies[symbol] != 0) {
                addLeaf(lastSymbol = symbol, frequencies[symbol]);
            }
        }
        // Some decoders refuse a code with fewer than two symbols.
        while (heapSize < 2) {
            addLeaf(lastSymbol < 2 ? ++lastSymbol : 0, 1);
        }
        for (int index = heapSize / 2; index > 0; index--) {
            sink(index, heap[index]);
        }
        for (int joint = alphabet; heapSize > 1; joint++) {
            int least = order[ordered++] = heap[1];
            sink(1, heap[heapSize--]);
            int second = order[ordered++] = heap[1];
            int height = Math.max(keys[least] & 0xff, keys[second] & 0xff) + 1;
            keys[joint] = (keys[least] & ~0xff) + (keys[second] & ~0xff) + height;
            parents[least] = parents[second] = joint;
            sink(1, joint);
        }
        order[ordered++] = heap[1];
    }

    /** Gives one more than the last symbol that gets a length. */
    int assignLengths(byte[] lengths, int longest) {
        int[] depths = new int[keys.length];
        int[] countOfLength = new int[longest + 1];
        int tooDeep = 0;
        for (int i = ordered - 2; i >= 0; i--) {
            int node = order[i];
            tooDeep += depths[parents[node]] == longest ? 1 : 0;
            depths[node] = Math.min(depths[parents[node]] + 1, longest);
            if (node < alphabet) {
                lengths[node] = (byte) depths[node];
                countOfLength[depths[node]]++;
            }
        }
        if (tooDeep > 0) {
            shorten(lengths, countOfLength, tooDeep);
        }
        return lastSymbol + 1;
    }

    /** Makes room for the leaves that were too deep by moving others down. The rarest symbols get the longest codes. */
    private void shorten(byte[] lengths, int[] countOfLength, int tooDeep) {
        int longest = countOfLength.length - 1;
        for (; tooDeep > 0; tooDeep -= 2) {
            int length = longest - 1;
            while (countOfLength[length] == 0) {
                length--;
            }
            countOfLength[length]--;
            countOfLength[length + 1] += 2;
            countOfLength[longest]--;
        }
        for (int i = 0, length = longest; i < ordered; i++) {
            if (order[i] < alphabet) {
                while (countOfLength[length]-- == 0) {
                    length--;
                }
                lengths[order[i]] = (byte) length;
            }
        }
    }

    private void addLeaf(int symbol, int weight) {
        keys[symbol] = weight << Byte.SIZE;
        heap[++heapSize] = symbol;
    }

    /** Puts a node at an index of the heap, or as far below as it belongs. */
    private void sink(int index, int node) {
        for (int child = 2 * index; child <= heapSize; index = child, child *= 2) {
            if (child < heapSize && keys[heap[child + 1]] <= keys[heap[child]]) {
                child++;
            }
            if (keys[node] <= keys[heap[child]]) {
                break;
            }
            heap[index] = heap[child];
        }
        heap[index] = node;
    }
}
