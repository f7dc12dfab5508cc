/* Lets the library look up the graphs and reports that a request names. */
#ifndef QORD_STORE_SOURCE_H
#define QORD_STORE_SOURCE_H

#include "store/store.h"

QordSource store_source(Store *store, QordText body);

#endif
