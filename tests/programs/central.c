/* A right coordinator that speaks the protocol with no kit. Its state is one list: whether it is busy, and its queue. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int number_after(const char *line, const char *key) {
    return atoi(strstr(line, key) + strlen(key));
}

int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        int busy = 0, queue[256], head = 0, tail = 0, to = 0;
        const char *kind = NULL;
        char *state = strstr(line, "\"state\":[");
        if (state) {
            busy = (int)strtol(state + strlen("\"state\":["), &state, 10);
            while (*state == ',' && tail < 255) queue[tail++] = (int)strtol(state + 1, &state, 10);
        }
        if (strstr(line, "\"request\"") || strstr(line, "\"release\"")) {
            to = number_after(line, "\"coordinator\":");
            kind = strstr(line, "\"request\"") ? "ASK" : "DONE";
        } else if (strstr(line, "\"ASK\"")) {
            queue[tail++] = number_after(line, "\"from\":");
        } else if (strstr(line, "\"DONE\"")) {
            busy = 0;
        }
        if (!kind && !busy && head < tail) {
            to = queue[head++];
            kind = "GRANT";
            busy = 1;
        }
        printf("{\"state\":[%d", busy);
        while (head < tail) printf(",%d", queue[head++]);
        printf("]");
        if (kind) printf(",\"send\":[{\"to\":%d,\"kind\":\"%s\",\"body\":{}}]", to, kind);
        puts(strstr(line, "\"GRANT\"") ? ",\"output\":{\"enter\":true}}" : "}");
        fflush(stdout);
    }
    return 0;
}
