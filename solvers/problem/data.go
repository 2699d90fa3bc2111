package problem

import "context"

func (c *compiler) datasets(context.Context) error { return nil }
