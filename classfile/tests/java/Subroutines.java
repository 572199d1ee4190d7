package old;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;

/** Compiled for Java 1.3, each `finally` here is a subroutine. */
public class Subroutines {
    private long total;

    static int first(InputStream input) throws IOException {
        try {
            return input.read();
        } finally {
            input.close();
        }
    }

    long nested(double scale, String[] words) {
        long sum = 0;
        for (int i = 0; i < words.length; i++) {
            try {
                try {
                    if (words[i] == null) continue;
                    if (words[i].length() > 9) return sum;
                    sum += words[i].length();
                } finally {
                    float part = (float) scale;
                    try {
                        total += part;
                    } finally {
                        if (total < 0) break;
                    }
                }
            } catch (RuntimeException failure) {
                sum--;
            } finally {
                scale /= 2;
            }
        }
        return sum;
    }

    static Object merged(boolean linked, int size) {
        List list;
        try {
            list = linked ? (List) new LinkedList() : new ArrayList(size > 0 ? size : 1);
        } finally {
            Object[] spare = linked ? (Object[]) new String[size] : new Integer[size][2];
            synchronized (spare) {
                switch (spare.length) {
                    case 1: size++; break;
                    case 2: size--; break;
                    case 90: throw new IllegalStateException();
                }
            }
        }
        list.add(new Subroutines() {});
        return list;
    }
}
