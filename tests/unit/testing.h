/* cmocka, after the headers that it expects. */
#ifndef QORD_TESTS_TESTING_H
#define QORD_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
