#pragma once

// To write a grouping: CustomGrouping and GroupingRegistration.
#include "millrace/version.h"
#include "topology/api/custom_grouping.h"
#include "topology/message/field.h"
