#pragma once

// For the jms spout: JmsProvider, JmsTupleProducer and their registrations.
#include "millrace/version.h"
#include "spouts/jms/jms_provider.h"
#include "spouts/jms/jms_tuple_producer.h"
