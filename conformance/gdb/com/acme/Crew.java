package com.acme;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** What the session on threads debugs. When {@code main} takes the roll, both workers are blocked. */
public class Crew {
    static final CountDownLatch DISMISSED = new CountDownLatch(1);
    static final Object GATE = new Object();
    static boolean isOpen;
    static volatile int present;

    static void rest(int shift) {
        try {
            DISMISSED.await(); // @rest
        } catch (InterruptedException interruption) {
            throw new IllegalStateException(interruption);
        }
    }

    static class Guard extends Thread {
        Guard() {
            super("guard");
        }

        @Override
        public void run() {
            int[] rounds = {3, 4};
            synchronized (GATE) {
                while (!isOpen) {
                    try {
                        GATE.wait(); // @wait
                    } catch (InterruptedException interruption) {
                        return;
                    }
                }
            }
            System.out.println("rounds " + Arrays.toString(rounds) + " of " + present); // @report
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] crew = {new Thread(() -> rest(7 + args.length), "cook"), new Guard()}; // @hire
        for (Thread member : crew) {
            member.start();
            while (member.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
        System.gc();
        present = crew.length; // @roll
        DISMISSED.countDown();
        crew[0].join();
        synchronized (GATE) {
            isOpen = true;
            GATE.notifyAll();
        }
        crew[1].join();
    }
}
