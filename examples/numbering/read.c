/* Reads a file that `halogen numbering` wrote, and prints it. Usage: read FILE */
#include <stdio.h>

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file) return 1;

    long long points = 0;
    long long owned_count = 0;
    long long largest = 0;
    int ok = fscanf(file, "%*[^\n] %lld %lld %lld", &points, &owned_count, &largest) == 3;
    printf("%lld %lld %lld\n", points, owned_count, largest);
    for (long long point = 0; ok && point < points; ++point) {
        long long id = 0;
        int owned = 0;
        int owner = 0;
        int orientation = 0;
        ok = fscanf(file, "%lld %d %d %d", &id, &owned, &owner, &orientation) == 4;
        printf("%lld %d %d %d\n", id, owned, owner, orientation);
    }
    fclose(file);
    return !ok;
}
