Š
acmekkkkkkkkkkkkkkkk 