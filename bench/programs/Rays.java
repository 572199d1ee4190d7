// A ray tracer whose vectors are small immutable objects. Its twin passes them by value.
// scale: native=1200 small=8 armv5-linux=1 powerpc-linux=2
public class Rays {
    static final int SIZE = 64, SPHERES = 12, BOUNCES = 3;
    static final Vector LIGHT = new Vector(0.48, 0.64, -0.6);
    static int seed = 0x5CE7E;

    static double random() {
        seed = seed * 1664525 + 1013904223;
        return (seed >>> 8) / 16777216.0 - 0.5;
    }

    record Vector(double x, double y, double z) {
        Vector plus(Vector other) { return new Vector(x + other.x, y + other.y, z + other.z); }
        Vector minus(Vector other) { return new Vector(x - other.x, y - other.y, z - other.z); }
        Vector times(double factor) { return new Vector(x * factor, y * factor, z * factor); }
        double dot(Vector other) { return x * other.x + y * other.y + z * other.z; }
        Vector unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    record Sphere(Vector centre, double radius) {
        double distance(Vector origin, Vector direction) {
            Vector offset = centre.minus(origin);
            double along = offset.dot(direction), square = along * along - offset.dot(offset) + radius * radius;
            return square < 0 ? -1 : along - Math.sqrt(square);
        }
    }

    static double trace(Sphere[] scene, Vector origin, Vector direction) {
        double brightness = 0, weight = 1;
        for (int bounce = 0; bounce < BOUNCES; bounce++) {
            Sphere hit = null;
            double nearest = 1e9;
            for (Sphere sphere : scene) {
                double distance = sphere.distance(origin, direction);
                if (distance > 1e-6 && distance < nearest) {
                    nearest = distance;
                    hit = sphere;
                }
            }
            if (hit == null) break;
            origin = origin.plus(direction.times(nearest));
            Vector normal = origin.minus(hit.centre).unit();
            double light = normal.dot(LIGHT);
            if (light > 0) brightness += weight * light;
            direction = direction.minus(normal.times(2 * direction.dot(normal)));
            weight *= 0.5;
        }
        return brightness;
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        Sphere[] scene = new Sphere[SPHERES];
        for (int i = 0; i < SPHERES; i++) {
            scene[i] = new Sphere(new Vector(8 * random(), 8 * random(), 10 + 4 * random()), 1.5 + random());
        }
        int checksum = 0;
        for (int round = 0; round < rounds; round++) {
            Vector eye = new Vector(random(), random(), 0);
            for (int pixel = 0; pixel < SIZE * SIZE; pixel++) {
                Vector direction = new Vector(pixel % SIZE - SIZE / 2, pixel / SIZE - SIZE / 2, SIZE).unit();
                checksum = checksum * 31 + (int) (255 * trace(scene, eye, direction));
            }
        }
        System.out.println(checksum);
    }
}
