/* Hands a ticket's reply to libmicrohttpd. */
#ifndef QORD_HTTP_RESPONSE_H
#define QORD_HTTP_RESPONSE_H

#include "http/dispatcher.h"

/* Whether X-Cache has anything to say of the reply. */
bool response_is_cacheable(const Ticket *ticket);
/* The ticket must outlive the sending. */
enum MHD_Result response_send(Ticket *ticket, bool closes_connection);

#endif
