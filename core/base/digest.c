#include "base/digest.h"

#include <nettle/base16.h>
#include <string.h>

void digest_begin(Digest *digest) {
    sha256_init(digest);
}

void digest_integer(Digest *digest, int64_t value) {
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)((uint64_t)value >> (8 * i));
    sha256_update(digest, sizeof bytes, bytes);
}

void digest_real(Digest *digest, double value) {
    int64_t bits;
    value += 0.0; /* makes -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    digest_integer(digest, bits);
}

void digest_string(Digest *digest, const char *string) {
    sha256_update(digest, strlen(string) + 1, (const uint8_t *)string);
}

void digest_finish(Digest *digest, char hex[QORD_HASH_CHARS + 1]) {
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_digest(digest, sizeof bytes, bytes);
    base16_encode_update(hex, sizeof bytes, bytes);
    hex[QORD_HASH_CHARS] = '\0';
}
