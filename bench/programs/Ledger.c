/* The twin of Ledger.java, with a growing array, a chained hash table and qsort. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAYMENTS = 5000, ACCOUNTS = 700 };
static uint32_t seed = 0x1ED6E2;

static int random_below(int bound)
{
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8) % bound;
}

typedef struct { int from, to, amount; } Payment;
typedef struct Account { int number, balance; struct Account *next; } Account;
typedef struct { void **items; int size, capacity; } List;
typedef struct { Account **buckets; int size, capacity; } Map;

static void add(List *list, void *item)
{
    if (list->size == list->capacity) {
        list->capacity = list->capacity ? list->capacity + list->capacity / 2 : 10;
        list->items = realloc(list->items, list->capacity * sizeof *list->items);
    }
    list->items[list->size++] = item;
}

static void clear(List *list)
{
    for (int i = 0; i < list->size; i++) free(list->items[i]);
    free(list->items);
}

static Account **bucket(const Map *map, uint32_t number)
{
    return &map->buckets[(number ^ number >> 16) & (map->capacity - 1)];
}

static void insert(Map *map, Account *account)
{
    account->next = *bucket(map, account->number);
    *bucket(map, account->number) = account;
    map->size++;
}

static void grow(Map *map)
{
    Map larger = {calloc(2 * map->capacity, sizeof(Account *)), 0, 2 * map->capacity};
    for (int i = 0; i < map->capacity; i++) {
        for (Account *account = map->buckets[i], *next; account; account = next) {
            next = account->next;
            insert(&larger, account);
        }
    }
    free(map->buckets);
    *map = larger;
}

static Account *find(Map *map, int number)
{
    for (Account *account = *bucket(map, number); account; account = account->next) {
        if (account->number == number) return account;
    }
    Account *account = malloc(sizeof *account);
    *account = (Account){number, 0, NULL};
    insert(map, account);
    if (map->size > map->capacity / 4 * 3) grow(map);
    return account;
}

static int by_balance(const void *first, const void *second)
{
    const Account *a = *(void *const *)first, *b = *(void *const *)second;
    return a->balance != b->balance ? a->balance - b->balance : a->number - b->number;
}

static int settle(const List *payments)
{
    Map accounts = {calloc(16, sizeof(Account *)), 0, 16};
    for (int i = 0; i < payments->size; i++) {
        const Payment *payment = payments->items[i];
        find(&accounts, payment->from)->balance -= payment->amount;
        find(&accounts, payment->to)->balance += payment->amount;
    }
    List ranking = {0};
    for (int i = 0; i < accounts.capacity; i++) {
        for (Account *account = accounts.buckets[i]; account; account = account->next) add(&ranking, account);
    }
    qsort(ranking.items, ranking.size, sizeof *ranking.items, by_balance);
    int checksum = 0;
    for (int i = 0; i < ranking.size; i++) checksum = checksum * 31 + ((Account *)ranking.items[i])->number;
    clear(&ranking);
    free(accounts.buckets);
    return checksum;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 0;
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
        List payments = {0};
        for (int i = 0; i < PAYMENTS; i++) {
            Payment *payment = malloc(sizeof *payment);
            payment->from = random_below(ACCOUNTS) * 1009;
            payment->to = random_below(ACCOUNTS) * 1009;
            payment->amount = random_below(1000);
            add(&payments, payment);
        }
        checksum = checksum * 31 + settle(&payments);
        clear(&payments);
    }
    printf("%d\n", checksum);
}
