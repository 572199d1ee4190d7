// Shortest paths through a graph of objects, with a binary heap that can lower a key.
// scale: native=900 small=8
public class Paths {
    static final int TOWNS = 5000, ROADS = 5, FAR = 1 << 30;
    static int seed = 0x70A575;

    static int random(int bound) {
        seed = seed * 1664525 + 1013904223;
        return (seed >>> 8) % bound;
    }

    static class Town {
        Road roads;
        int distance, place;
    }

    static class Road {
        final Town end;
        final int length;
        final Road next;

        Road(Town end, int length, Road next) {
            this.end = end;
            this.length = length;
            this.next = next;
        }
    }

    static class Queue {
        final Town[] heap = new Town[TOWNS];
        int size;

        void put(Town town, int place) {
            heap[place] = town;
            town.place = place;
        }

        void raise(Town town, int place) {
            while (place > 0 && heap[(place - 1) >> 1].distance > town.distance) {
                put(heap[(place - 1) >> 1], place);
                place = (place - 1) >> 1;
            }
            put(town, place);
        }

        Town takeNearest() {
            Town nearest = heap[0], last = heap[--size];
            int place = 0;
            for (int child = 1; child < size; child = 2 * place + 1) {
                if (child + 1 < size && heap[child + 1].distance < heap[child].distance) child++;
                if (heap[child].distance >= last.distance) break;
                put(heap[child], place);
                place = child;
            }
            put(last, place);
            return nearest;
        }
    }

    static int explore(Town[] towns, Town start, Queue queue) {
        for (Town town : towns) town.distance = FAR;
        start.distance = 0;
        queue.raise(start, queue.size++);
        int total = 0;
        while (queue.size > 0) {
            Town town = queue.takeNearest();
            total += town.distance;
            for (Road road = town.roads; road != null; road = road.next) {
                int distance = town.distance + road.length;
                if (distance < road.end.distance) {
                    int place = road.end.distance == FAR ? queue.size++ : road.end.place;
                    road.end.distance = distance;
                    queue.raise(road.end, place);
                }
            }
        }
        return total;
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        Town[] towns = new Town[TOWNS];
        for (int i = 0; i < TOWNS; i++) towns[i] = new Town();
        for (Town town : towns) {
            for (int i = 0; i < ROADS; i++) town.roads = new Road(towns[random(TOWNS)], 1 + random(100), town.roads);
        }
        Queue queue = new Queue();
        int checksum = 0;
        for (int round = 0; round < rounds; round++) {
            checksum = checksum * 31 + explore(towns, towns[random(TOWNS)], queue);
        }
        System.out.println(checksum);
    }
}
